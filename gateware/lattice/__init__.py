"""The lattice engine: Keccak, and polynomials of 256 coefficients for ML-DSA and ML-KEM."""

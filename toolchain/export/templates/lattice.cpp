// The public key of an ML-KEM-768 seed, which is a product of a matrix and a vector.
bool is_right()
{
    const struct lattice engine = monpro_lattice_at(0, [](const struct lattice *) {});
    static monpro_ml_kem_key key;
    monpro_lattice_parts parts = {};
    parts.set = 768;
    parts.seed = {seed, sizeof seed};
    return ml_kem_load(&engine, &key, &parts) == LATTICE_DONE && std::memcmp(key.words, expected, sizeof expected) == 0;
}

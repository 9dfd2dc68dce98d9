description: MonPro lattice engine. The range "memory" is its buffer.

compatible: "monpro,lattice"

include: [base.yaml, monpro-registers.yaml, monpro-interrupt.yaml]

// A product modulo an odd number of 256 bits.
bool is_right()
{
    const struct engine engine = monpro_prime_at(0, [](const struct engine *) {});
    uint32_t r_squared[8], product[8];
    const monpro_modulus modulus = {{odd, 256}, r_squared};
    return operate_prime_prepare(&engine, &modulus) == OPERATION_DONE &&
           operate_prime_multiply(&engine, product, left, right, &modulus) == OPERATION_DONE &&
           std::memcmp(product, expected, sizeof expected) == 0;
}

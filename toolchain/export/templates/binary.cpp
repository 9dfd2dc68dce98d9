// A product in GF(2^163).
bool is_right()
{
    const struct engine engine = monpro_binary_at(0, [](const struct engine *) {});
    uint32_t product[6];
    return operate_binary_multiply(&engine, product, left, right, {polynomial, 164}) == OPERATION_DONE &&
           std::memcmp(product, expected, sizeof expected) == 0;
}

// 3DES in CBC mode.
bool is_right()
{
    const struct des engine = monpro_des_at(0, [](const struct des *) {});
    uint32_t iv[sizeof first_iv / 4], ciphertext[sizeof plaintext / 4] = {};
    std::memcpy(iv, first_iv, sizeof iv);
    des_job job = {};
    job.cbc = true;
    job.source = plaintext;
    job.destination = ciphertext;
    job.blocks = sizeof plaintext / DES_BLOCK_SIZE;
    des_set_key(&engine, job.context, reinterpret_cast<const uint8_t *>(key), sizeof key);
    return des_run(&engine, &job, iv) && std::memcmp(ciphertext, expected, sizeof expected) == 0;
}

// AES-128 in CBC mode.
bool is_right()
{
    const struct aes engine = monpro_aes_at(0, [](const struct aes *) {});
    uint32_t iv[sizeof first_iv / 4], ciphertext[sizeof plaintext / 4] = {};
    std::memcpy(iv, first_iv, sizeof iv);
    aes_job job = {};
    job.key_size = sizeof key;
    job.mode = AES_CBC;
    job.source = plaintext;
    job.destination = ciphertext;
    job.blocks = sizeof plaintext / AES_BLOCK_SIZE;
    aes_set_key(&engine, job.context, reinterpret_cast<const uint8_t *>(key), sizeof key);
    return aes_run(&engine, &job, iv) && std::memcmp(ciphertext, expected, sizeof expected) == 0;
}

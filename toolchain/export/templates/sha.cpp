// A digest by SHA-256.
bool is_right()
{
    const struct sha sha = monpro_sha_at(0);
    uint8_t digest[SHA_DIGEST_SIZE_SHA256];
    sha_command(&sha, SHA_COMMAND_START, SHA_CODE_SHA256);
    sha_write(&sha, reinterpret_cast<const uint8_t *>(message), sizeof message);
    sha_command(&sha, SHA_COMMAND_FINISH, 0);
    sha_read(&sha, digest, sizeof digest);
    return std::memcmp(digest, expected, sizeof expected) == 0;
}

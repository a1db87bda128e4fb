belay_add_test(redact LIBRARIES redact_logic OpenSSL::Crypto)

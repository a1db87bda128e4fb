// OpenSSL, loaded for the first TLS connection: linking it would slow every start.
#pragma once

#include "support/fs/shared_library.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace belay::net {

/// Macros such as `SSL_set_mode` work as members too, since they expand to a call of one.
struct openssl_functions : support::shared_library {
    openssl_functions() : shared_library({"libssl.so.3"}) {}

    BELAY_IMPORT(BIO_free);
    BELAY_IMPORT(BIO_new_mem_buf);
    BELAY_IMPORT(ERR_clear_error);
    BELAY_IMPORT(ERR_peek_error);
    BELAY_IMPORT(ERR_reason_error_string);
    BELAY_IMPORT(EVP_PKEY_free);
    BELAY_IMPORT(PEM_read_bio_PrivateKey);
    BELAY_IMPORT(PEM_read_bio_X509);
    BELAY_IMPORT(SSL_CTX_ctrl);
    BELAY_IMPORT(SSL_CTX_free);
    BELAY_IMPORT(SSL_CTX_get_cert_store);
    BELAY_IMPORT(SSL_CTX_new);
    BELAY_IMPORT(SSL_CTX_set_default_verify_paths);
    BELAY_IMPORT(SSL_CTX_set_options);
    BELAY_IMPORT(SSL_CTX_set_verify);
    BELAY_IMPORT(SSL_CTX_use_cert_and_key);
    BELAY_IMPORT(SSL_connect);
    BELAY_IMPORT(SSL_ctrl);
    BELAY_IMPORT(SSL_free);
    BELAY_IMPORT(SSL_get0_param);
    BELAY_IMPORT(SSL_get_error);
    BELAY_IMPORT(SSL_get_verify_mode);
    BELAY_IMPORT(SSL_get_verify_result);
    BELAY_IMPORT(SSL_has_pending);
    BELAY_IMPORT(SSL_new);
    BELAY_IMPORT(SSL_read);
    BELAY_IMPORT(SSL_set_fd);
    BELAY_IMPORT(SSL_set_hostflags);
    BELAY_IMPORT(SSL_write);
    BELAY_IMPORT(TLS_client_method);
    BELAY_IMPORT(X509_STORE_add_cert);
    BELAY_IMPORT(X509_STORE_set_flags);
    BELAY_IMPORT(X509_VERIFY_PARAM_set1_host);
    BELAY_IMPORT(X509_VERIFY_PARAM_set1_ip_asc);
    BELAY_IMPORT(X509_free);
    BELAY_IMPORT(X509_verify_cert_error_string);
};

/// `tls_contexts::new_session` checks that it is loaded. Loop thread only.
inline const openssl_functions& openssl() {
    static openssl_functions functions;
    if (!functions.is_loaded()) // The process may only have been out of file descriptors.
        functions = openssl_functions();
    return functions;
}

} // namespace belay::net

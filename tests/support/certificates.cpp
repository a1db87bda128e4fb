#include "tests/support/certificates.hpp"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <atomic>
#include <memory>
#include <stdexcept>

namespace belay::test {
namespace {

using buffer = std::shared_ptr<BIO>;

buffer buffer_of(const std::string& text = {}) {
    buffer made(BIO_new(BIO_s_mem()), BIO_free);
    BIO_puts(made.get(), text.c_str());
    return made;
}

std::string text_of(const buffer& written) {
    char* bytes = nullptr;
    const long size = BIO_get_mem_data(written.get(), &bytes);
    return {bytes, static_cast<std::size_t>(size)};
}

/// Signed by `issuer`, or by itself if that is null.
identity make_identity(const identity* issuer, int extension_id, const std::string& extension_text,
                       int days) {
    static std::atomic<long> serials = 0;
    const long serial = ++serials;
    const std::string name = "belay-test-" + std::to_string(serial);

    const std::shared_ptr<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"),
                                        EVP_PKEY_free);
    const std::shared_ptr<X509> made(X509_new(), X509_free);
    X509_set_version(made.get(), X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(made.get()), serial);
    X509_time_adj_ex(X509_getm_notBefore(made.get()), -30, 0, nullptr);
    X509_time_adj_ex(X509_getm_notAfter(made.get()), days, 0, nullptr);
    X509_set_pubkey(made.get(), key.get());
    X509_NAME_add_entry_by_txt(X509_get_subject_name(made.get()), "CN", MBSTRING_ASC,
                               reinterpret_cast<const unsigned char*>(name.c_str()), -1, -1, 0);
    const std::shared_ptr<X509_EXTENSION> extension(
        X509V3_EXT_conf_nid(nullptr, nullptr, extension_id, extension_text.c_str()),
        X509_EXTENSION_free);
    if (!extension)
        throw std::invalid_argument("not a certificate extension: " + extension_text);
    X509_add_ext(made.get(), extension.get(), -1);

    std::shared_ptr<X509> signer = made;
    std::shared_ptr<EVP_PKEY> signing_key = key;
    if (issuer) {
        signer.reset(
            PEM_read_bio_X509(buffer_of(issuer->certificate).get(), nullptr, nullptr, nullptr),
            X509_free);
        signing_key.reset(
            PEM_read_bio_PrivateKey(buffer_of(issuer->key).get(), nullptr, nullptr, nullptr),
            EVP_PKEY_free);
    }
    X509_set_issuer_name(made.get(), X509_get_subject_name(signer.get()));
    X509_sign(made.get(), signing_key.get(), EVP_sha256());

    const buffer certificate_pem = buffer_of();
    const buffer key_pem = buffer_of();
    PEM_write_bio_X509(certificate_pem.get(), made.get());
    PEM_write_bio_PrivateKey(key_pem.get(), key.get(), nullptr, nullptr, 0, nullptr, nullptr);
    return {text_of(certificate_pem), text_of(key_pem)};
}

} // namespace

certificate_authority::certificate_authority()
    : own_(make_identity(nullptr, NID_basic_constraints, "critical,CA:TRUE", 1)) {}

identity certificate_authority::issue(const std::string& names, int days) const {
    return make_identity(&own_, NID_subject_alt_name, names, days);
}

} // namespace belay::test

#include "support/text/text.hpp"
#include "tests/plugins/redact/samples.hpp"

#include <fmt/format.h>

using namespace belay;
using test::contains;
using test::masked;
using test::random_text;

namespace {

/// The form with `@@` replaced.
std::string fill(std::string form, std::string_view value) {
    return form.replace(form.find("@@"), 2, value);
}

void check_masked(const std::string& form, const std::string& secret, std::string_view kind) {
    const std::string expected = fill(form, fmt::format("[redacted:{}]", kind));
    BOOST_TEST(masked(fill(form, secret)) == expected);
    BOOST_TEST(masked(expected) == expected);
}

} // namespace

BOOST_AUTO_TEST_CASE(tokens_are_recognized_by_their_format) {
    const std::string jwt = fmt::format("eyJ{}.eyJ{}.{}", random_text(20), random_text(40, "-_"),
                                        random_text(43, "-_"));
    for (const char* form : {"@@", "4\tsaw @@.", "-@@\n", R"("a\n@@")", "a.txt:3:@@", "?q=@@&b"}) {
        check_masked(form, jwt, "jwt");
        check_masked(form, "AKIA" + std::string(8, 'Q') + "23456723", "token");
        for (const char* prefix : {"ghp_", "github_pat_", "glpat-", "xoxb-", "sk-ant-api03-",
                                   "AIza", "sk_live_", "ya29.", "hf_", "npm_", "hvs."})
            check_masked(form, prefix + random_text(36), "token");
    }
}

BOOST_AUTO_TEST_CASE(tokens_are_recognized_by_their_context) {
    for (const char* form :
         {"Authorization: Bearer @@\r\n", "curl -H 'authorization: Basic @@' x", "got Bearer @@.",
          R"({"Authorization": "token @@"})", "https://h/a?access_token=@@&page=2", "token: @@",
          "//npm.example/:_authToken=@@", R"({"auth": "@@"})",
          R"(req.Header.Set("X-Auth-Token", "@@"))", "https://h/b?sv=1&sig=@@"})
        check_masked(form, random_text(30) + "a1", "token");
    for (const char* form : {"aws_secret_access_key = @@", "X-Api-Key: @@", "SESSION_KEY=@@",
                             "AccountName=a;AccountKey=@@;EndpointSuffix=b"})
        check_masked(form, random_text(40, "+/"), "key");
}

BOOST_AUTO_TEST_CASE(passwords_are_masked_in_urls_and_assignments) {
    for (const char* form : {"postgres://app:@@@db:5432/main",
                             "redis://:@@@cache",
                             "DB_PASSWORD=@@\nHOME=/root",
                             "export PGPASSWORD='@@'",
                             "DB_PASS=@@ make test",
                             "7\tpassword = @@\n",
                             "app.yaml:3:  password: @@ # old",
                             "+  client_secret: \"@@\"",
                             "spring.datasource.password=@@",
                             R"({"dbPassword":"@@","user":"a"})",
                             R"({"log":"{\"password\": \"@@\"}"})",
                             R"("A=1\nPASSWORD=@@\nB=2")",
                             "Server=a;Password=@@;Database=b",
                             "level=info password=@@ user=a",
                             "connect(user='a', password='@@')",
                             "const password = `@@`;",
                             "password: str = \"@@\"",
                             "password := \"@@\"",
                             "'password' => '@@',",
                             "config[\"password\"] = \"@@\"",
                             "<password>@@</password>",
                             "mysql --password=@@ -h db",
                             "mysqldump -uroot -p@@ shop",
                             "curl -s -u 'admin:@@' localhost",
                             "define('DB_PASSWORD', '@@');",
                             "os.Setenv(\"DB_PASSWORD\", \"@@\")",
                             "CREATE USER a WITH PASSWORD '@@';",
                             "- name: DB_PASSWORD\n  value: @@\n- name: MODE\n  value: fast1",
                             R"({"name": "DB_PASSWORD", "value": "@@"})"})
        for (const char* password :
             {"swordfish", "hunter2", "p@ss/w0rd!", "Tr0ub4dor&3", "пароль12", "supersecret"})
            check_masked(form, password, "password");
    for (const char* form :
         {"openssl rsa -passin pass:@@ -in a.pem", "openssl pkcs12 -passout 'pass:@@'", "psk=@@",
          "\tpsk=\"@@\"", R"(get(url, auth=("me", "@@")))", "HTTPBasicAuth(user, '@@')",
          "bindpw @@\nbase dc=a", "4\trootpw\t\"@@\"", "RUN echo 'root:@@' | chpasswd",
          "echo app:@@ | sudo chpasswd", "chpasswd <<< \"app:@@\"",
          "chpasswd <<EOF\na:$A\nb:@@\nEOF\nc:other", "setx DB_PASSWORD @@",
          "setx /M DB_PASSWORD \"@@\""})
        for (const char* password : {"swordfish", "hunter2", "p@ss/w0rd!"})
            check_masked(form, password, "password");
    check_masked("password: @@", "Summer64Rain", "password");
    check_masked("login --password @@ --user a", "hunter2", "password");
    check_masked("ENV DB_PASSWORD @@\nUSER app", "hunter2", "password");
    check_masked("passphrase = \"@@\"", "correct horse \\\" battery", "password");
}

BOOST_AUTO_TEST_CASE(passwords_are_masked_in_everyday_formats) {
    for (const char* form :
         {"db.example.com:5432:shop:app:@@",
          "3\t*:*:*:postgres:@@\r\n",
          "machine example.com login me password @@",
          "1\tmachine example.com\n2\t  login me\n3\t  password @@\n",
          "POSTGRES_PW=@@",
          "DB_PASSWORD_PROD=@@",
          "dbPasswordOld: '@@'",
          "SMTP_PASSWORD_EU_WEST=@@",
          "db:\n  password: >-\n    @@\n  port: 1",
          "9\t- password: |\n10\t    @@\n11\t- user: a",
          "a.yml:1:password: |\na.yml-2-  @@",
          "POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-@@}",
          "password: \"${FROM_CI:-@@}\"",
          "run ${DB_PASSWORD:=@@}",
          "spring.password=${db.pw:@@}",
          "dsn: app:@@@tcp(db:3306)/shop",
          "jdbc:oracle:thin:app/@@@db:1521/shop",
          R"(<add key="SmtpPassword" value="@@" />)",
          "CREATE USER app IDENTIFIED BY '@@';",
          "alter user a identified with caching_sha2_password by '@@'",
          "redis-cli -h c -a @@ ping",
          "masterauth @@\n",
          "az login -u me -p @@",
          "mosquitto_pub -u me -P @@",
          R"(password = """@@""")",
          "sshpass -p '@@' ssh db",
          "docker login -u me -p @@ registry",
          "mysql -h db -p@@",
          "keytool -list -storepass @@",
          "aws configure set db_password @@",
          "const pw = process.env.DB_PASSWORD || '@@';",
          "pw = os.environ.get('DB_PASSWORD', '@@')",
          "'password' => env('DB_PASSWORD', '@@'),",
          "source.setPassword(\"@@\");",
          "storePassword '@@'",
          R"(props.put("password", "@@");)",
          R"(conf.set("db.password", "@@"))",
          R"(var password string = "@@")",
          R"(const char db_password[] = "@@";)",
          R"(<property name="connection.password">@@</property>)",
          "variable \"db_password\" {\n  type    = string\n  default = \"@@\"\n}",
          "\"db_password\": {\n  \"value\": \"@@\",\n  \"type\": \"string\"\n}",
          "\"out\": {\n  \"value\": \"@@\",\n  \"sensitive\": true\n}"})
        for (const char* password : {"hunter2!", "Qm3Zr8Lk2Vb7"})
            check_masked(form, password, "password");
    for (const char* form : {"DB_PASSWORD=@@\nA=1", "2\t  password: @@ # old"})
        check_masked(form, "walrus maple otter meadow", "password");
    for (const char* form :
         {"SENTRY_DSN=https://@@@o1.example.com/2", "Cookie: theme=dark; sessionid=@@",
          "Set-Cookie: sid=@@; Domain=app1.example.com; HttpOnly"})
        check_masked(form, "9f86d081884c7d659a2f", "token");
    check_masked("password: '@@'", "yes|Qm3Zr8Lk", "password");
    check_masked("AUTH_SALT='@@'", random_text(24), "key");
    check_masked("define('NONCE_KEY', '@@');", random_text(64, "#(;<^ "), "key");
}

BOOST_AUTO_TEST_CASE(a_long_passphrase_is_masked_to_its_end) {
    std::string words = "walrus maple";
    while (words.size() < 1000)
        words += " выдра";
    check_masked("password: @@ # old\nuser: me", words, "password");
}

BOOST_AUTO_TEST_CASE(a_mask_splits_no_character) {
    BOOST_TEST(support::apply_masks("a😀😀b", {{4, 6, "key"}}, "*") == "a*b");
}

BOOST_AUTO_TEST_CASE(ordinary_text_stays) {
    const std::string digest = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08";
    const std::vector<std::string> texts{
        digest + "  file.tar.gz",
        "docker://nginx:1.25@sha256:" + digest,
        "uid: 123e4567-e89b-12d3-a456-426614174000",
        "\"integrity\": \"sha512-" + random_text(86, "+/") + "==\"",
        "integrity=\"sha384-" + random_text(64, "+/") + "\"",
        "example.com/a v1.0.0 h1:" + random_text(43, "+/") + "=",
        "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + random_text(43, "+/") + " me@host",
        "\"nextPageToken\": \"" + random_text(30) + "\"",
        "AbstractSingletonProxyFactoryBeanDefinitionParserDelegateAdapter",
        "http://localhost:8080/users/a@b.c git@github.com:a/b.git ssh://git@host:22/a",
        "postgres://app:${DB_PASSWORD}@db/main",
        "PWD=/home/me\nOLDPWD=/tmp\nPASSWORD_FILE=/run/secrets/db\nMAX_TOKENS=4096",
        "PASSWORD=$1 TOKEN=${TOKEN} SECRET=$(cat f) API_KEY=<your-key> PASSWORD=",
        "password: {{ .Values.password }}\nsecretName: tls\nautomountServiceAccountToken: true",
        "password = getpass()\npassword = os.environ[\"PASSWORD\"]\nself.password = password",
        "def login(user: str, password: str, token: Optional[str] = None):",
        "connect(password=password, token=self.token, secret=value)",
        "const token = tokens[0];\nauto secret = other->secret;\n  password: string;",
        "if (password == \"\") print(\"Password: \" + hint + \"\");",
        "{\"password\": \"Enter your password\", \"token\": \"identifier\"}",
        "PASSWORD_VARIABLE = \"DB_PASSWORD\"\nkPassword = \"password\"",
        "password: the one that you chose. Use the --password option, or a Bearer token.",
        "cat: /etc/passwd: Permission denied\npasswd:1:root",
        "Authorization: Bearer $TOKEN\nWWW-Authenticate: Bearer realm=\"a\"",
        "sk-learn-compatible-estimator-wrapper",
        "def load(self, password=None):\n    self._password = pw\n    r_key = PB_DS_V2F(r_val);",
        "token = 1*tchar\nToken: '#f8f8f2',\nprivate_key: ed25519.Ed25519PrivateKey,",
        "for volume \"db-secret\" : secret \"db\" not found",
        "my $password = $self->{password} || '';",
        "find /var/lib/mysql -print\ndocker run -u 1000:1000 a\nmysql -u root -p shop",
        "curl -u \"$USER:$TOKEN\" localhost\nENV API_TOKEN $TOKEN\nENV PASSWORD_FILE /run/a",
        "fields = (\"password\", \"email\")",
        "user = login(name, password=password2)\n  secret: Uint8Array\n  token: OAuth2Token",
        "\tPrivateKey: testRSA2048PrivateKey,\nexistingSecretKey: redis-password",
        R"({"confirmPassword": "Kennwort wiederholen", "password": "Mot de passe"})",
        "Error: failed to get secret: timeout\n    password: the one to log in with",
        "PASSWORD_MIN_LENGTH=12\nTOKEN_URL_V2=a1b2c3d4\nSECRET_NAME_PROD=db-v1\nTOKEN_BUCKET=100",
        "PASSWORD=${PASSWORD:-} ${TOKEN:?missing} ${SECRET:0:4} ${secret:DB_PASSWORD} ${A:-b}",
        "root:x:0:0:root:/root:/bin/bash\na.cpp:1234:std::vector<int>\n0.0.0.0:8080:80",
        "the machine asks for a login and password before it starts",
        "fmt.Sprintf(\"%s:%s@tcp(%s)/db\", user, secret, host)\nls -a /data",
        "Cookie: theme=dark; lang=en\ncookie = request.cookies.get(name)",
        "setPassword(''); setPassword(input); setPasswordError('short1'); checkPassword('abc123')",
        "env.API_TOKEN || ''; env.API_TOKEN ?? other; env.TOKEN_URL || 'v2/token'",
        "variable \"password\" {}\nvariable \"size\" {\n  default = \"t3.micro\"\n}",
        "  token: Base64Url\n  secret: Sha256Digest;",
        "openssl rsa -passin env:KEY_PASS -passout pass:$NEW\nfirst pass:done",
        "key_mgmt=WPA-PSK\npsk = read_psk()\nauth=(user, password)\noauth = ('github', 'google')",
        "Set the bindpw option\nbindpw is not set\nsetx PATH C:\\bin\nsetx API_TOKEN %TOKEN%",
        "echo \"$NAME:$PASSWORD\" | chpasswd\ncat users | chpasswd",
        "'password' => 'hashed',\n'password' => 'required|string|min:8',",
        R"(<string name="password">Password</string> map.put("password", password);)",
        "token: [secret:TOKEN]"};
    for (const std::string& text : texts)
        BOOST_TEST(masked(text) == text);
}

BOOST_AUTO_TEST_CASE(an_operators_pattern_masks_its_match_or_its_group) {
    const std::vector<std::string> patterns{R"((acme|corp)-\d+)", R"(^pin (?P<secret>\d+)$)",
                                            "(?s)<<.*>>", "z*"};
    BOOST_TEST(*redact::redactor::with_patterns(patterns)->masked("acme-12 é\npin 34\n<<a\nb>>") ==
               "[redacted:custom] é\npin [redacted:custom]\n[redacted:custom]\n[redacted:custom]");
    const std::vector<std::string> broken{"a", "(b"};
    BOOST_TEST(contains(redact::redactor::with_patterns(broken).error().message, "patterns[1]"));
}

BOOST_AUTO_TEST_CASE(an_anchored_pattern_fits_a_line_as_tools_show_it) {
    const std::vector<std::string> patterns{R"(^pin (?P<secret>[\d-]+)$)"};
    const auto masker = redact::redactor::with_patterns(patterns);
    for (const std::string prefix : {"", "12\t", "   12\t", "12:", "a.txt:12:", "a-1-b.txt-12-"})
        for (const std::string end : {"", "\n", "\r\n"}) {
            const auto shown = [&](std::string_view pin) {
                return fmt::format("x\n{}pin {}{}", prefix, pin, end);
            };
            BOOST_TEST(masker->masked(shown("1-2-3")).value_or("") == shown("[redacted:custom]"));
        }
    BOOST_TEST(!masker->masked("12\tno pin 34\n13\tpin 34 or so"));
}

BOOST_AUTO_TEST_CASE(masking_random_text_keeps_its_lines_and_valid_utf8) {
    const auto key = test::key_file();
    const std::vector<std::string> pieces{key[0],
                                          key[1],
                                          key[7],
                                          key[8],
                                          "\n",
                                          "\r\n",
                                          "\\n",
                                          "\\",
                                          "\\t",
                                          "\"",
                                          "'",
                                          " ",
                                          "=",
                                          ":",
                                          "+",
                                          "-",
                                          ".",
                                          "<",
                                          ">",
                                          "@",
                                          "://",
                                          "%3",
                                          "é",
                                          "password",
                                          "--token",
                                          "Bearer",
                                          "authorization",
                                          "name",
                                          "value",
                                          "eyJ",
                                          "sk-",
                                          "a1",
                                          "${",
                                          "}",
                                          "|",
                                          "Cookie",
                                          "machine ",
                                          "5432",
                                          "*",
                                          "@tcp(",
                                          "PASSWORD",
                                          "chpasswd",
                                          "<<",
                                          "auth=(",
                                          "bindpw",
                                          "-passin pass:"};
    std::mt19937 random(3);
    for (int round = 0; round < 50'000; ++round) {
        std::string text;
        for (auto left = random() % 12; left > 0; --left)
            text += pieces[random() % pieces.size()];
        const std::string after = masked(text);
        if (std::ranges::count(after, '\n') != std::ranges::count(text, '\n') ||
            support::valid_utf8(after) != after)
            BOOST_FAIL(text);
    }
    BOOST_TEST(masked("") == "");
}

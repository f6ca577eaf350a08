/* In these patterns, \K starts the part to remove. A repeat is bounded, or cannot start again
 * inside what it has read, so the time stays linear. */
#include <ctype.h>

#include "core/diagnosis/redact.h"
#include "core/diagnosis/redact_rules.h"
#include "core/errors/pattern.h"

/* clang-format off */

/* How the name of a secret ends. A token is often no secret: "Unexpected token: <". */
#define PASSWORD_NAME                                                                              \
    "(?:pass(?:word|wd|phrase|code)(?:_?(?:confirmation|hash|digest)|\\d)?|[_.-](?:pass|pwd?)"     \
    "|secret|secret_key_base|(?:api|secret|access|private|signing|encryption|account|master|auth"  \
    "|license|session|subscription|app)[_ -]?key)"
#define TOKEN_NAME                                                                                 \
    "(?:token|jwt|credentials?|sess(?:ion)?[_-]?id|(?:amz|goog|hub)-signature|[._]auth)"
#define HEADER_NAME "(?:authorization|cookies?)"

/* A quote may be escaped, once for each string that its JSON lies in. */
#define QUOTE "\\\\{0,7}+[\"']"
#define GETS "(?:" QUOTE ")?\\]?[ \\t]{0,8}+(?>=>|:=|=(?!=)|:(?!:))[ \\t]{0,8}+"
#define FRESH "(?!\\[redacted\\])"
#define QUOTED                                                                                     \
    "\\[?b?(?:\"\\K" FRESH "(?:[^\"\\\\\\n]++|\\\\.)++|'\\K" FRESH "(?:[^'\\\\\\n]++|\\\\.)++"     \
    "|(\\\\{1,7}+[\"'])\\K" FRESH "(?:[^\\\\\\n]++|(?!\\g{-1})\\\\++.)++)"
/* Punctuation ends a bare value only where something else plainly starts. */
#define BARE                                                                                       \
    "(?!(?i:null|nil|none|undefined|true|false)\\b|[\\[{]|b?[\"'])\\K"                             \
    "(?:[^\\s\"'\\\\&;,)}\\]]++|[&;,)}\\]]++(?![\\s\"'\\\\]|$|[\\w.-]{1,40}+[=:]))++"
#define NOT_PROSE                                                                                  \
    "(?!(?i:must|is|was|has|not?|can|cannot|could|should|does|the|an?|this|too|required|invalid"   \
    "|missing|incorrect|wrong|expired|empty|failed|error|unable|expected|value|field|permission"   \
    "|password|access|authentication|connection|context|secrets?)(?![^\\s.,;:'])"                         \
    "|[A-Za-z][a-z]{1,20}+ (?:the|an?|it|be|your|that)\\b)"
#define NOT_A_WORD "(?!(?:[A-Za-z][a-z]{0,19}+|\\w{1,40}(?:Error|Exception))(?![\\w+/=-]|\\.\\w))"
#define RANDOM NOT_A_WORD "(?=[\\w.~+/=%-]{8})"

static struct pattern assignments = {.source =
    "(?i:" PASSWORD_NAME ")(?:" GETS "(?:" QUOTED "|(?:(?<==)|" NOT_PROSE ")" BARE ")"
        "|(?:(?<=assword)| is| was) " QUOTED
        "| (?:is|was) (?=[^\\s\\d]{0,40}+\\d)" RANDOM BARE "|>\\K" FRESH "[^<\\n]{1,256}+(?=</)"
        "|%3[Dd]\\K" FRESH "(?:[^\\s&%\"']++|%(?!26))++)"
    "|(?i:" TOKEN_NAME ")" GETS "(?:(?=\\[?b?" QUOTE "[^\"'\\\\]{4})" QUOTED
        "|(?:(?<==)|" RANDOM ")" BARE ")"
    "|(?i:authorization)" GETS "\\[?(?:" QUOTE ")?+(?:(?i:bearer|basic|token|negotiate|apikey) ++"
        BARE "|(?:Digest|OAuth|AWS4-HMAC-SHA256) \\K" FRESH "[^\\r\\n]++|" RANDOM BARE
        "|(?<=[\"'])(?![A-Za-z\\d-]++ )" BARE ")"
    "|(?i:cookies?)" GETS "(?:" QUOTED "|\\K[\\w.%-]{1,80}+=[^\\s;]*+(?:; ?[^\\s;]++)*+)"
    "|(?:[?&](?:key|sig|signature|pass|pwd|auth|sentry_key)|\\b(?:Pwd|pwd|pass)(?!=/))=" BARE
    "|--(?:password|token|secret|api-key) ++(?!-)" NOT_PROSE "(?:" QUOTED "|" BARE ")"
    "|\\b(?i:identified by) " QUOTED
    "|\\bcurl [^\\n]{0,200}?(?:-u|--user) [\"']?[^\\s:]{1,64}+:" BARE};

static struct pattern known_forms = {.source =
    /* A private key, whose end line may have been cut off. */
    "-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
        "(?:(?:\\s|\\\\++[nr])*+(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\\n\\\\]*+"
        "|(?:[A-Za-z0-9+/=]|\\\\/){16,}+|[A-Za-z0-9+/=]++(?=[\\r\\n\\\\\"']|$| ?-----END)))*+"
        "(?:(?:\\s|\\\\++[nr])*+-----END [A-Z0-9 ]{1,50}-----)?"
    "|://(?:[^\\s:/@\"'\\[]{0,128}+:\\K" FRESH "(?:[^\\s/\"]{1,256}|(?!\\d++\\W)[^\\s@\"]{1,256}+)"
        "|\\K[\\w-]{20,256}+)(?=@)"
    "|:\\K" FRESH "[^\\s:]{1,128}(?=@(?:tcp|unix)\\()"
    "|(?:hooks\\.slack\\.com/services|discord(?:app)?\\.com/api/webhooks)/\\K[\\w/-]{20,}+"
    "|(?:(?<![A-Za-z0-9])|(?<=\\\\[nrt])|(?<=%[23][0D]))(?:"
        "[Bb]earer(?: ++|%20)" RANDOM "\\K[\\w.~+/=%-]++"
        "|Basic \\K(?=(?:[a-z+/]*+[A-Z0-9=]){3})(?![A-Z]++\\b)[A-Za-z0-9+/]{10,}+={0,2}+"
        "|(?<![_-])eyJ[\\w-]{8,2048}+\\.[\\w-]{2,}+\\.[\\w.-]*+"
        "|(?<!-)sk-(?=[a-z_-]{0,40}+[A-Z0-9]|[a-z]{20}|(?:proj|ant)-)[\\w-]{20,}+"
        "|(?:[sr]k_(?:live|test)|whsec|gh[pousr]|github_pat|sr[kv]|sntry[su]|shp(?:at|ss|ca)"
            "|dop_v1)_\\w{16,}+"
        "|(?:npm|hf|gsk)_[A-Za-z0-9]{30,}+"
        "|(?:gl(?:pat|ptt|dt|rt|cbt|oas)-|xox[abeprs]-|xapp-|GOCSPX-|pypi-AgE|ya29\\.|hvs\\.)"
            "[\\w.-]{14,}[\\w-]"
        "|SG\\.[\\w-]{16,64}+\\.[\\w-]{16,}+|AIza[\\w-]{30,}+|(?:AKIA|ASIA)[A-Z0-9]{16}\\b"
        "|(?:bot)?\\K\\d{8,10}:AA[\\w-]{30,}+)"};

/* clang-format on */

/* Loggers put these between a name and its value. */
static struct pattern colour_code = {.source = "\\x1b\\[[\\d;]{0,40}+m"};

/* These have no mark of their own, so a check of their content follows. */
static struct pattern aws_secret = {
    .source = "(?<![\\w/+.-])(?<!sha1=|sha256[:=]|base64,)[A-Za-z0-9/+]{40}(?![\\w/+=-]|\\.\\w)"};
static struct pattern card_number = {
    .source = "(?<![\\w./-])(?:(?:4\\d{3}|5[1-5]\\d\\d|6011)([ -]?)\\d{4}\\1\\d{4}\\1\\d{4}"
              "|3[47]\\d\\d([ -]?)\\d{6}\\2\\d{5})(?![\\w/-]|\\.\\d)"};

static struct pattern secret_name = {.source = "(?i)(?:" PASSWORD_NAME "|" TOKEN_NAME
                                               "|" HEADER_NAME "|^(?:pass|auth))$"};

/* Paths and long names have runs of small letters, and commit hashes have no capitals. */
static const char *if_random(const void *ctx, struct bytes found, const void *state)
{
    size_t capitals = 0;
    size_t small = 0;

    (void)ctx;
    (void)state;
    for (size_t i = 0; i < found.length; i++) {
        capitals += isupper((unsigned char)found.data[i]) != 0;
        small += islower((unsigned char)found.data[i]) != 0;
    }
    return capitals >= 10 && small >= 6 && small <= 26 ? REDACTED : NULL;
}

/* The Luhn check. */
static const char *if_card(const void *ctx, struct bytes found, const void *state)
{
    bool doubled = false;
    int sum = 0;

    (void)ctx;
    (void)state;
    for (size_t i = found.length; i--;) {
        int digit = found.data[i] - '0';

        if (digit < 0)
            continue;
        sum += doubled ? digit * 2 % 10 + digit / 5 : digit;
        doubled = !doubled;
    }
    return sum % 10 ? NULL : REDACTED;
}

const char *secrets_remove(const void *ctx, const char *text)
{
    text = pattern_replace(ctx, &colour_code, text, "");
    text = pattern_replace(ctx, &known_forms, text, REDACTED);
    text = pattern_replace(ctx, &assignments, text, REDACTED);
    text = pattern_rewrite(ctx, &aws_secret, text, if_random, NULL);
    return pattern_rewrite(ctx, &card_number, text, if_card, NULL);
}

bool secrets_named(const char *name)
{
    return pattern_find(&secret_name, bytes_of(name), NULL);
}

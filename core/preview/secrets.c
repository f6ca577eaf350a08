#include "core/preview/secrets.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/paths.h"

/* The first line of a key's body is at least this long, and starts within this distance: armour
 * headers may come first. */
enum {
    KEY_LINE_LENGTH = 60,
    KEY_BODY_WITHIN = 400
};

static const char *const secret_names[] = {
    ".env",
    ".env[._-]*",
    "*.env",
    ".envrc",
    ".dev.vars",
    ".npmrc",
    ".netrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
    "*.key",
    "*.p12",
    "*.pfx",
    "*.jks",
    "*.keystore",
    "*.ppk",
};

static bool starts_key_body(const char *at, const char *end)
{
    size_t run = 0;

    if (end - at > KEY_BODY_WITHIN)
        end = at + KEY_BODY_WITHIN;
    for (; at < end && run < KEY_LINE_LENGTH; at++) {
        /* JSON may escape a slash. */
        if (*at != '\\')
            run = isalnum((unsigned char)*at) || *at == '+' || *at == '/' ? run + 1 : 0;
    }
    return run == KEY_LINE_LENGTH;
}

bool secrets_hold_key(struct bytes bytes)
{
    static const char words[] = "PRIVATE KEY";
    const char *end = bytes.data + bytes.length;

    for (const char *at = bytes.data;
         bytes.length && (at = memmem(at, (size_t)(end - at), words, strlen(words)));) {
        at += strlen(words);
        if (end - at > 6 && memcmp(at, " BLOCK", 6) == 0)
            at += 6;
        if (end - at > 5 && memcmp(at, "-----", 5) == 0 && starts_key_body(at, end))
            return true;
    }
    return false;
}

/* The name of the file that this one is an editor's or a person's copy of, or its own. */
static void original_name(const char *path, char *name)
{
    static const char *const endings[] = {"~", "#", ".bak", ".old", ".orig", ".save", ".swp"};
    const char *base = path_base_name(path);

    snprintf(name, PATH_MAX_NAME_LENGTH + 1, "%s", base + (*base == '#'));
    for (size_t i = 0; i < COUNT(endings); i++)
        if (text_ends_with(name, endings[i]))
            name[strlen(name) - strlen(endings[i])] = '\0';
}

bool secrets_include(const struct file *file)
{
    char name[PATH_MAX_NAME_LENGTH + 1];

    original_name(file->path, name);
    for (size_t i = 0; i < COUNT(secret_names); i++)
        if (fnmatch(secret_names[i], name, FNM_CASEFOLD) == 0)
            return true;
    return file->content.holds_key;
}

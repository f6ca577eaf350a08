/* Whether each host can be reached, is trusted, and is the right program's. */
#include <string.h>

#include "cli/doctor/exam.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/base/sites.h"

#define FIX_RENEW "Renew it, as with `certbot renew`, and reload the web server."
#define FIX_ROUTE FIX_HOSTS " A proxy in front must pass on the Host header."
/* What the preview program sends without a link, and the API does not have. */
#define PREVIEW_SCRIPT "/static/relay.js"

enum {
    RENEW_DAYS = 14
};

static struct client_reply shake_hands(struct exam *exam, const struct site *site, int unverified)
{
    return client_send(exam, exam->remote->client,
                       &(struct client_request){"GET", &site->origin, "/", .handshake_only = true,
                                                .unverified = unverified});
}

static const struct finding *check_address(struct exam *exam, struct site *site)
{
    struct client_reply reply = shake_hands(exam, site, ANY_ISSUER | ANY_NAME);
    const char *fix = "Start the web server, have it listen on that port, and open the port in any "
                      "firewall.";

    site->certificates = reply.certificates;
    if (!reply.breakage)
        return PASS(exam, "%s takes connections.", site->origin.text);
    if (reply.outcome == CURLE_COULDNT_RESOLVE_HOST)
        fix = "Add a DNS record for the name. Until it is known, --address checks the rest.";
    else if (reply.outcome == CURLE_SSL_CONNECT_ERROR)
        fix = "That port must speak TLS. " FIX_HOSTS;
    return FAIL(exam, fix, "%s cannot be reached: %s.", site->origin.text, reply.breakage);
}

static int64_t date_of(const struct json *certificate, const char *field)
{
    return curl_getdate(reply_text(certificate, field), NULL) * SECOND_MS;
}

static const struct finding *check_dates(struct exam *exam, const struct site *site)
{
    for (size_t i = 0; i < site->certificates->count; i++) {
        const struct json *certificate = site->certificates->members[i].value;
        const char *whose = i ? "A certificate in the chain of" : "The certificate of";

        if (date_of(certificate, "expire date") < clock_now())
            return FAIL(exam, FIX_RENEW, "%s %s expired on %s.", whose, site->origin.host,
                        reply_text(certificate, "expire date"));
        if (date_of(certificate, "start date") > clock_now())
            return FAIL(exam, "Set this machine's clock, or wait.", "%s %s is not valid until %s.",
                        whose, site->origin.host, reply_text(certificate, "start date"));
    }
    return NULL;
}

/* Tries the name and the chain in turn, since libcurl gives one code for every fault. */
static const struct finding *explain_distrust(struct exam *exam, const struct site *site,
                                              const char *breakage)
{
    const struct json *own = site->certificates->members[0].value;
    const char *names = json_get_text(own, "x509v3 subject alternative name");
    const char *host = site->origin.host;

    if (shake_hands(exam, site, ANY_ISSUER).breakage)
        return FAIL(exam,
                    text_format(exam,
                                "Put a certificate that names %s in its folder under "
                                "server.certificates. " FIX_HOSTS,
                                host),
                    "%s shows a certificate for other names: %s.", host,
                    names ? names : reply_text(own, "subject"));
    STEP(check_dates(exam, site));
    if (text_equal(reply_text(own, "subject"), reply_text(own, "issuer")))
        return FAIL(exam,
                    "Get one from an authority that browsers trust, as with `certbot certonly`.",
                    "The certificate of %s is self-signed.", host);
    return FAIL(exam,
                "fullchain.pem must hold the intermediate certificates after the server's own. For "
                "a private authority, give --ca-file.",
                "The chain of %s, from \"%s\", leads to no trusted authority (%s).", host,
                reply_text(own, "issuer"), breakage);
}

static const struct finding *check_certificate(struct exam *exam, const struct site *site)
{
    if (!site->origin.secure)
        return PASS(exam, "None is needed: %s is on loopback.", site->origin.text);
    if (!site->certificates->count)
        return FAIL(exam, FIX_HOSTS, "%s shows no certificate.", site->origin.host);

    const char *breakage = shake_hands(exam, site, 0).breakage;
    const struct json *own = site->certificates->members[0].value;
    int64_t left = date_of(own, "expire date") - clock_now();
    int64_t life = date_of(own, "expire date") - date_of(own, "start date");
    int days = (int)(left / DAY_MS);

    if (breakage)
        return explain_distrust(exam, site, breakage);
    /* Some authorities issue them for only a few days. */
    if (left < clock_sooner(RENEW_DAYS * DAY_MS, life / 4))
        return WARN(exam, FIX_RENEW, "The certificate of %s has only %d day%s left.",
                    site->origin.host, days, days == 1 ? "" : "s");
    return PASS(exam, "Trusted for %s, with %d day%s left.", site->origin.host, days,
                days == 1 ? "" : "s");
}

/* `type` is what the right program would answer with. */
static const struct finding *check_program(struct exam *exam, struct site *site, const char *path,
                                           const char *type, const char *program)
{
    struct client_reply reply = exam_get(exam, &site->origin, path, NULL);

    site->http_version = reply.version;
    if (reply.status == 200 && text_starts_with(reply_text(reply.headers, "content-type"), type))
        return PASS(exam, "The %s program answers.", program);
    return FAIL(exam, reply.status >= 500 ? FIX_LOG : FIX_ROUTE,
                "The %s program does not answer: %s%s got %s.", program, site->origin.text, path,
                reply.status == 200 ? "another site's page" : describe_reply(exam, &reply));
}

const struct finding *check_app_address(struct exam *exam)
{
    exam->app.origin = exam->remote->origin;
    return check_address(exam, &exam->app);
}

const struct finding *check_app_certificate(struct exam *exam)
{
    return check_certificate(exam, &exam->app);
}

const struct finding *check_app_host(struct exam *exam)
{
    return check_program(exam, &exam->app, "/api/v1/healthz", "application/json", "API");
}

const struct finding *check_key(struct exam *exam)
{
    struct client_reply reply =
        remote_send(exam, exam->remote, CALL("GET", .path = "/keys?limit=1"));
    const struct json *refusal = NULL;
    const char *fix = exam->config ? "That name leads to another install, or this one's programs "
                                     "read another data_dir. Check DNS. " FIX_HOSTS
                                   : "Give an admin key, from `saferoom key create --role admin`.";

    if (reply.status == 200) {
        reply = remote_send(exam, exam->remote, CALL("GET", .path = "/status"));
        if (reply.status == 200 && !json_parse(exam, reply.body, &exam->status))
            return PASS(exam, "The API takes an admin key, and sees this machine as %s.",
                        reply_text(exam->status, "client_address"));
        fix = "Use the same release of `saferoom` as the server runs, and reload the web server "
              "after an upgrade.";
    }
    if (!json_parse(exam, reply.body, &refusal) &&
        text_equal(json_get_text(refusal, "code"), "missing_key"))
        return FAIL(exam, FIX_HOSTS " A proxy in front must pass the header on.",
                    "The Authorization header does not reach the API.");
    return FAIL(exam, reply.status >= 500 ? FIX_LOG : fix, "A call with the key got %s.",
                describe_reply(exam, &reply));
}

const struct finding *check_preview_address(struct exam *exam)
{
    if (exam->config)
        exam->preview.origin = exam->config->preview_origin;
    else if (origin_parse(exam, reply_text(exam->status, "preview_origin"), &exam->preview.origin))
        return SKIP(exam, "The API has not named the preview host.");
    return check_address(exam, &exam->preview);
}

const struct finding *check_preview_certificate(struct exam *exam)
{
    return check_certificate(exam, &exam->preview);
}

static const struct finding *check_preview_program(struct exam *exam, struct site *site)
{
    return check_program(exam, site, PREVIEW_SCRIPT, "text/javascript", "preview");
}

const struct finding *check_preview_host(struct exam *exam)
{
    return check_preview_program(exam, &exam->preview);
}

static const struct finding *unless_ok(const struct finding *finding)
{
    return finding->outcome == OUTCOME_OK ? NULL : finding;
}

const struct finding *check_aliases(struct exam *exam)
{
    struct texts checked = {0};
    const struct origin *alias;

    for (size_t i = 1; (alias = sites_preview(exam->config, i)); i++) {
        const char *star = strchr(alias->text, '*');
        const char *scheme = star ? text_copy(exam, alias->text, (size_t)(star - alias->text)) : "";
        struct site site = {0};

        STEP(finding_of_problem(
            exam,
            origin_parse(exam, star ? CONCAT(exam, scheme, "doctor", star + 1) : alias->text,
                         &site.origin),
            "Correct preview_aliases."));
        STEP(unless_ok(check_address(exam, &site)));
        STEP(unless_ok(check_certificate(exam, &site)));
        STEP(unless_ok(check_preview_program(exam, &site)));
        APPEND(exam, checked.items, checked.count, alias->text);
    }
    return checked.count ? PASS(exam, "Previews also run on %s.", texts_join(exam, checked, ", "))
                         : PASS(exam, "The preview site has no other names.");
}

const struct finding *check_sites(struct exam *exam)
{
    const char *shared = origin_shared_site(&exam->app.origin, &exam->link_origin);
    const char *fix = "Send each name to its own virtual host, in any proxy too. " FIX_HOSTS;

    if (shared)
        return FAIL(exam, "Give preview_origin a registrable domain of its own.",
                    "The app and previews are on one site, %s.", shared);
    if (exam_get(exam, &exam->link_origin, "/api/v1/healthz", NULL).status == 200)
        return FAIL(exam, fix, "The API also answers on %s.", exam->link_origin.text);
    if (exam_get(exam, &exam->app.origin, sample_path(exam, sample_files[0].path), NULL).status ==
        200)
        return FAIL(exam, fix, "Previews are also served on %s.", exam->app.origin.text);
    return PASS(exam, "%s and %s are separate sites, and each serves only its own part.",
                exam->app.origin.host, exam->preview.origin.host);
}

const struct finding *check_http2(struct exam *exam)
{
    const struct site *sites[] = {&exam->preview, &exam->app};

    if (!exam->app.origin.secure && !exam->preview.origin.secure)
        return SKIP(exam, "Browsers use it only over https.");
    for (size_t i = 0; i < COUNT(sites); i++)
        if (sites[i]->origin.secure && sites[i]->http_version < CURL_HTTP_VERSION_2_0)
            return WARN(exam,
                        "Under Apache, `a2enmod http2`, with mpm_event and not mpm_prefork. Under "
                        "lighttpd, enable server.h2proto. Turn it on in any proxy in front.",
                        "%s speaks only HTTP/1.1, so a browser makes six requests at a time.",
                        sites[i]->origin.host);
    return PASS(exam, "Both hosts speak it.");
}

ACLOCAL_AMFLAGS = -I m4

AM_CPPFLAGS = -include build-config.h \
	-DDEFAULT_CONFIG_PATH='"$(sysconfdir)/saferoom/saferoom.conf"' \
	-DDEFAULT_DATA_DIR='"$(localstatedir)/lib/saferoom"' \
	-DPROGRAMS_DIR='"$(pkglibexecdir)"' \
	$(FCGI_CFLAGS) $(SODIUM_CFLAGS) $(SQLITE_CFLAGS) $(YAJL_CFLAGS) $(TALLOC_CFLAGS) \
	$(CONFUSE_CFLAGS) $(PSL_CFLAGS) $(CURL_CFLAGS) $(PCRE_CFLAGS) $(ZLIB_CFLAGS) $(BROTLI_CFLAGS) \
	$(CMARK_CFLAGS) $(SECCOMP_CFLAGS) $(NETTLE_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(SAFEROOM_CFLAGS)
AM_LDFLAGS = $(SAFEROOM_LDFLAGS)

# A program takes from libcore.a only what it calls. libcurl is not among these libraries, so a
# FastCGI program that came to need it would fail to link.
CORE_LIBS = libcore.a $(SODIUM_LIBS) $(SQLITE_LIBS) $(YAJL_LIBS) $(TALLOC_LIBS) $(CONFUSE_LIBS) \
	$(PSL_LIBS) $(PCRE_LIBS) $(ZLIB_LIBS) $(BROTLI_LIBS) -lcmark-gfm-extensions $(CMARK_LIBS) \
	$(SECCOMP_LIBS) $(NETTLE_LIBS) -lunistring -lm

bin_PROGRAMS = saferoom
pkglibexec_PROGRAMS = saferoom-api.fcgi saferoom-preview.fcgi
pkglibexec_SCRIPTS = saferoom-apache.lua saferoom-grants.lua
noinst_LIBRARIES = libcore.a libfastcgi.a

saferoom_LDADD = $(CORE_LIBS) $(CURL_LIBS)
saferoom_api_fcgi_LDADD = libfastcgi.a $(CORE_LIBS) $(FCGI_LIBS)
saferoom_preview_fcgi_LDADD = libfastcgi.a $(CORE_LIBS) $(FCGI_LIBS)

CLEANFILES = $(pkglibexec_SCRIPTS) $(BUNDLES) $(EXTRA_PROGRAMS) $(nodist_libcore_a_SOURCES)
EXTRA_DIST = $(QUERIES) $(EMBEDDED) LICENSE autogen.sh quickstart.sh package.json \
	package-lock.json build-aux/embed.sh build-aux/queries.awk build-aux/setup.sh

include make/core.am
include make/programs.am
include make/assets.am
include make/package.am
include make/tests.am
include make/fuzz.am

nodist_libcore_a_SOURCES = sql/queries.h sql/queries.c assets.c
BUILT_SOURCES = sql/queries.h

sql/queries.h sql/queries.c: $(QUERIES) build-aux/queries.awk Makefile
	$(AM_V_GEN)$(MKDIR_P) sql && (cd $(srcdir) && \
		$(AWK) -v part=$(subst .,,$(suffix $@)) -f build-aux/queries.awk $(QUERIES)) >$@.new && \
		if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# Sorted, which is also the order in which migrations run.
assets.c: $(EMBEDDED) $(BUNDLES) build-aux/embed.sh Makefile
	$(AM_V_GEN)$(srcdir)/build-aux/embed.sh $(srcdir) $(sort $(EMBEDDED) $(BUNDLES)) >$@.new && \
		mv $@.new $@

# The web servers find these beside the programs, in a build as in an install.
$(pkglibexec_SCRIPTS): %: conf/%
	$(AM_V_GEN)cp -f $< $@

# These folders go whole. web/node_modules is among them, so that a tarball builds without npm.
dist-hook:
	tar -C $(srcdir) -ch --exclude='*.o' --exclude=.deps --exclude=.dirstamp --exclude='*.log' \
		--exclude='*.trs' --exclude=tests/bench/baseline/node_modules \
		$(UNIT_TESTS:%=--exclude=%) $(EXTRA_PROGRAMS:%=--exclude=%) \
		conf docs tests web | tar -C $(distdir) -x --overwrite

# bundles/NAME.js is web/NAME/main.js with all that it imports.
BUNDLE_FORMAT = iife
bundles/%.js: web/%/main.js $(wildcard $(srcdir)/web/*.js $(srcdir)/web/*/*.js $(srcdir)/web/*/*.css)
	$(AM_V_GEN)$(ESBUILD) $< --bundle --minify --target=es2022 --format=$(BUNDLE_FORMAT) \
		--loader:.css=text --legal-comments=none --log-level=warning --outfile=$@

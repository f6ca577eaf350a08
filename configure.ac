AC_INIT([Saferoom], [0.1.0], [], [saferoom])
AC_CONFIG_SRCDIR([fcgi/program.c])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIR([m4])
AC_CONFIG_HEADERS([build-config.h])
SAFEROOM_SPARE_CORE
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_PROG_AWK
AC_PROG_RANLIB
: "${ARFLAGS=cr}"
AC_SUBST([ARFLAGS])
AM_PROG_AR
AC_SYS_LARGEFILE

m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg-config is missing. Run: sudo apt-get install pkgconf])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [AC_MSG_ERROR([pkg-config is missing. Run: sudo apt-get install pkgconf])])

saferoom_missing=
SAFEROOM_LIBRARY([FCGI], [fcgi], [libfcgi-dev])
SAFEROOM_LIBRARY([SODIUM], [libsodium >= 1.0.18], [libsodium-dev])
SAFEROOM_LIBRARY([SQLITE], [sqlite3 >= 3.38], [libsqlite3-dev])
SAFEROOM_LIBRARY([YAJL], [yajl >= 2.1], [libyajl-dev])
SAFEROOM_LIBRARY([TALLOC], [talloc], [libtalloc-dev])
SAFEROOM_LIBRARY([CONFUSE], [libconfuse >= 3.3], [libconfuse-dev])
SAFEROOM_LIBRARY([PSL], [libpsl], [libpsl-dev])
SAFEROOM_LIBRARY([CURL], [libcurl >= 7.84], [libcurl4-openssl-dev])
SAFEROOM_LIBRARY([PCRE], [libpcre2-8], [libpcre2-dev])
SAFEROOM_LIBRARY([SECCOMP], [libseccomp], [libseccomp-dev])
SAFEROOM_LIBRARY([NETTLE], [nettle >= 3.4], [nettle-dev])
SAFEROOM_LIBRARY([ZLIB], [zlib], [zlib1g-dev])
SAFEROOM_LIBRARY([BROTLI], [libbrotlienc libbrotlidec], [libbrotli-dev])
AC_CHECK_HEADER([uninorm.h], [], [saferoom_missing="$saferoom_missing libunistring-dev"])
SAFEROOM_LIBRARY([CMARK], [libcmark-gfm], [libcmark-gfm-dev])
AC_CHECK_HEADER([cmark-gfm-core-extensions.h], [],
  [saferoom_missing="$saferoom_missing libcmark-gfm-extensions-dev"])
AC_PATH_PROG([ESBUILD], [esbuild])
AS_IF([test -z "$ESBUILD"], [saferoom_missing="$saferoom_missing esbuild"])
AS_IF([test -n "$saferoom_missing"],
  [AC_MSG_ERROR([some packages are missing. Run: sudo apt-get install$saferoom_missing])])
AS_IF([test ! -f "$srcdir/web/node_modules/.package-lock.json"],
  [AC_MSG_ERROR([the browser code's packages are missing. Run: npm ci --prefix $srcdir/web])])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])

SAFEROOM_FLAGS([SAFEROOM_CFLAGS],
  [-Wall -Wextra -Wconversion -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla \
   -Wundef -fstack-protector-strong -fstack-clash-protection -fcf-protection \
   -ftrivial-auto-var-init=zero -fPIE])
SAFEROOM_FLAGS([SAFEROOM_LDFLAGS],
  [-pie -Wl,-z,relro -Wl,-z,now -Wl,-z,noexecstack -Wl,--as-needed])

AC_ARG_ENABLE([sanitizers], [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AS_IF([test "$enable_sanitizers" = yes],
  [SAFEROOM_CFLAGS="$SAFEROOM_CFLAGS -fsanitize=address,undefined -fno-sanitize-recover=all"],
  [SAFEROOM_FLAGS([SAFEROOM_CFLAGS], [-D_FORTIFY_SOURCE=3])])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
AS_IF([test "$enable_werror" = yes], [SAFEROOM_CFLAGS="$SAFEROOM_CFLAGS -Werror"])

AC_SUBST([SAFEROOM_CFLAGS])
AC_SUBST([SAFEROOM_LDFLAGS])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT

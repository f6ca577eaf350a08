# SAFEROOM_LIBRARY(VARIABLE, PKG-CONFIG MODULE, DEBIAN PACKAGE)
# Notes the package as missing instead of failing, so that one run names them all.
AC_DEFUN([SAFEROOM_LIBRARY],
  [PKG_CHECK_MODULES([$1], [$2], [], [saferoom_missing="$saferoom_missing $3"])])

# SAFEROOM_FLAGS(VARIABLE, FLAGS)
# Appends each of the flags that compiles and links without a warning.
AC_DEFUN([SAFEROOM_FLAGS],
  [for saferoom_flag in $2; do
     AC_MSG_CHECKING([whether $CC takes $saferoom_flag])
     saferoom_cflags=$CFLAGS
     CFLAGS="$CFLAGS -Werror $saferoom_flag"
     AC_LINK_IFELSE([AC_LANG_SOURCE([[#include <string.h>
                                      int main(void) { return 0; }]])],
       [AC_MSG_RESULT([yes]); $1="$$1 $saferoom_flag"],
       [AC_MSG_RESULT([no])])
     CFLAGS=$saferoom_cflags
   done])

# SAFEROOM_SPARE_CORE
# Autoconf clears away core dumps with `rm -f core ...`, which fails on our folder of that name.
AC_DEFUN([SAFEROOM_SPARE_CORE],
  [rm ()
   {
     for saferoom_word; do
       shift
       test "$saferoom_word" = core || set -- "$[]@" "$saferoom_word"
     done
     command rm "$[]@"
   }])

#!/bin/sh
# Prints the flags that build a host program for the device mppa256-k1, or for coolidge-ace.
set -eu

usage='usage: k1-pkg-config [--cflags] [--libs] [--modversion] [--exists] opencl|coolidge'
refuse() {
  printf 'k1-pkg-config: %s\n%s\n' "$1" "$usage" >&2
  exit 1
}

root=$(dirname -- "$(dirname -- "$(readlink -f -- "$0")")")
# As pkg-config does, escape what a shell would take apart.
prefix=$(printf '%s\n' "$root" | LC_ALL=C sed 's/[][ "#$&'\''()*;<>?\\`{|}]/\\&/g')

selector=mppasim-k1
case " $* " in *' coolidge '*) selector=mppasim-coolidge ;; esac

cflags='' libs='' version='' package=''
for word; do
  case $word in
    --cflags) cflags="-I$prefix/include -isystem $prefix/include/mppasim-k1" ;;
    --libs)
      # No symbol of the selector is ever needed: being loaded is its job.
      libs="-L$prefix/lib -Wl,-rpath,$prefix/lib"
      libs="$libs -Wl,--push-state,--no-as-needed -l$selector -Wl,--pop-state -lOpenCL"
      ;;
    --modversion) version=1.2 ;;
    --exists) ;;
    -h | --help) echo "$usage" && exit ;;
    -*) refuse "unknown option '$word'" ;;
    opencl | OpenCL | coolidge) package=$word ;;
    *) refuse "unknown package '$word'" ;;
  esac
done
[ -n "$package" ] || refuse 'no package is named'

[ -z "$version" ] || echo "$version"
[ -z "$cflags$libs" ] || printf '%s\n' "$cflags${cflags:+${libs:+ }}$libs"

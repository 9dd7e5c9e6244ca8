# CPack runs this on the staged files, to make them as Debian's policy wants.

set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
set(doc "${share}/doc/mppasim")

file(REMOVE "${doc}/LICENSE")
file(WRITE "${doc}/copyright" [[
Copyright 2026 The mppasim project

mppasim is under the Apache License 2.0: /usr/share/common-licenses/Apache-2.0

Its programs embed Chart.js, Clang's header opencl-c-base.h, SQLiteCpp, and code from
the headers of other libraries. The folder "notices" has their authors and licences.
]])
file(MAKE_DIRECTORY "${doc}/notices")
foreach(package IN LISTS CPACK_MPPASIM_EMBEDDED_PACKAGES)
  file(COPY_FILE "/usr/share/doc/${package}/copyright" "${doc}/notices/${package}")
endforeach()

execute_process(COMMAND date --rfc-email OUTPUT_VARIABLE now COMMAND_ERROR_IS_FATAL ANY)
file(WRITE "${doc}/changelog"
     "mppasim (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium\n\n"
     "  * Built from the source tree, whose history lists the changes.\n\n"
     " -- ${CPACK_PACKAGE_CONTACT}  ${now}")

file(GLOB pages "${share}/man/man1/*")
execute_process(COMMAND gzip -9 --no-name "${doc}/changelog" ${pages} COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX "${doc}" COMMAND_ERROR_IS_FATAL ANY)

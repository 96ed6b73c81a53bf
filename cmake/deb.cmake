# `cpack` makes one Debian package of all that is installed. It depends on what programs need to link to it.

set(depends ocl-icd-opencl-dev libfmt-dev)
foreach(pair "-lzip;libzip-dev" "-llapacke;liblapacke-dev" "-lpng;libpng-dev" "-ljpeg;libjpeg-dev" "-lexif;libexif-dev"
             "-ltiff;libtiff-dev")
  list(GET pair 0 library)
  list(GET pair 1 package)
  if(library IN_LIST sinter_private_libraries OR library IN_LIST image_private_libraries)
    list(APPEND depends ${package})
  endif()
endforeach()
list(JOIN depends ", " CPACK_DEBIAN_PACKAGE_DEPENDS)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The sinter developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_NAME libsinter-dev)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libeigen3-dev, mpi-default-dev")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
include(CPack)

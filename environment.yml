# Everything that building Hoodlet needs. `make` installs it into .deps/build.
name: hoodlet
channels:
  - conda-forge
dependencies:
  - gcc_linux-64=14.4
  - gxx_linux-64=14.4
  - sysroot_linux-64=2.34
  - cmake=4.4
  - ninja=1.13
  - pkg-config=0.29
  - patchelf=0.19
  - librdkafka=2.14.1
  - libarrow=25.0.0
  - libparquet=25.0.0
  - simdjson=4.6.11
  - libduckdb=1.5.1
  - jansson=2.15.0
  - xxhash=0.8.3
  - mimalloc=3.4.1
  - libedit=3.1.20260512
  - cmocka=2.0.1
  - zlib=1.3.2
  - zstd=1.5.7
  - lz4-c=1.10.0
  - openssl=3.6.5
  - libutf8proc=2.11.3
  - libcurl=8.23.0
  - libxml2-devel=2.15.4
  - aws-c-s3=0.12.8
  - aws-c-auth=0.10.4
  - isa-l=2.32.1
  - aws-checksums=0.2.10
  - libmicrohttpd=1.0.10

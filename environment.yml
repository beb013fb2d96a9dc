# Everything that building Hoodlet needs. `make` installs it into .deps/build.
name: hoodlet
channels:
  - conda-forge
dependencies:
  - gcc_linux-64=14
  - gxx_linux-64=14
  - cmake
  - ninja
  - pkg-config
  - librdkafka=2.14.1
  - libarrow=25
  - libparquet=25
  - simdjson=4.6.11
  - libduckdb=1.5.1
  - jansson
  - xxhash
  - mimalloc
  - libedit
  - cmocka
  - zlib
  - zstd
  - libutf8proc

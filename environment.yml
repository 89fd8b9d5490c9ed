# What ./x installs. tch 0.26 is built against exactly this libtorch.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.13.0=cpu_generic*
  - openjdk=21
  - maven=3.9
  - curl

name: suiko
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
  - pip:
      # Paths are relative to this file.
      - --constraint constraints.txt
      - .

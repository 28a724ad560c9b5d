# These run the `ll-analyzer` on PATH: pre-commit cannot build a binary from a Cargo workspace.
- id: ll-analyzer-check
  name: ll-analyzer check
  description: Reports errors in LLVM IR.
  entry: ll-analyzer check
  language: system
  files: \.ll$
  # It uses all processors by itself.
  require_serial: true

- id: ll-analyzer-fmt
  name: ll-analyzer fmt
  description: Formats LLVM IR.
  entry: ll-analyzer fmt
  language: system
  files: \.ll$
  require_serial: true

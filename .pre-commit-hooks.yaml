- id: zarr-metadata
  name: Validate Zarr metadata
  entry: zarr-metadata validate
  language: python
  files: (^|/)(zarr\.json|\.zarray|\.zgroup|\.zattrs|\.zmetadata)$
  require_serial: true  # one run, so one summary, and no finding twice

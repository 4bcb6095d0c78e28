- id: zarr-metadata
  name: Validate Zarr metadata
  entry: zarr-metadata validate
  language: python
  files: (^|/)(zarr\.json|\.zarray|\.zgroup|\.zattrs|\.zmetadata)$

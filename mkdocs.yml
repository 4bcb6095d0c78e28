site_name: zarr_metadata
site_description: Validate Zarr v2 and v3 metadata
strict: true

theme:
  font: false
  features: [content.code.copy, navigation.footer]

nav:
  - Getting started: index.md
  - Installing: installing.md
  - Guides:
      - Check before publishing: publishing.md
      - Accept uploads: uploads.md
      - Move to v3: moving-to-v3.md
      - Run in CI: ci.md
  - Stores:
      - The command and stores: stores.md
      - Conventions: conventions.md
      - Will it open?: opens-in.md
      - xarray: xarray.md
      - Repairs: repairs.md
      - Converting and consolidating: writing.md
  - Library:
      - Models and readers: models.md
      - v2 and consolidated metadata: v2.md
      - Contexts and extensions: contexts.md
      - FastAPI and policies: fastapi.md
      - JSON Schema: json-schema.md
  - Reference:
      - Problem codes: problems.md
      - Rulings and limits: rulings.md
      - What each context claims: claims.md
      - Performance: performance.md
      - API reference: api.md
      - Contributing: contributing.md

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_", "!^model_config$"]
            heading_level: 2
            inherited_members: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

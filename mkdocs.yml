site_name: zarr_metadata
site_description: Validate Zarr v2 and v3 metadata
strict: true

theme:
  font: false
  features: [content.code.copy, navigation.footer]

nav:
  - Getting started: index.md
  - Models and readers: models.md
  - Contexts and extensions: contexts.md
  - FastAPI and policies: fastapi.md
  - JSON Schema: json-schema.md
  - The command and stores: stores.md
  - v2 and consolidated metadata: v2.md
  - Repairs: repairs.md
  - Rulings and limits: rulings.md
  - Problem codes: problems.md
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

- id: nlgc-check
  name: nlgc check
  description: Find what would go wrong with a spec in production.
  entry: nlgc check
  language: python
  files: \.nlg$
  require_serial: true
- id: nlgc-fmt
  name: nlgc fmt
  description: Lay out specs.
  entry: nlgc fmt
  language: python
  files: \.nlg$

# Copy to .github/workflows/. Set the repository variable NLGC_SOURCE to what pip should install:
# the path of an nlgc checkout or wheel, or git+URL@TAG.
name: Check specs
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$NLGC_SOURCE"
        env:
          NLGC_SOURCE: ${{ vars.NLGC_SOURCE }}
      - run: nlgc check --strict --format github specs/*.nlg
      - run: nlgc fmt --check specs/*.nlg

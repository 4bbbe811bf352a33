catalogs:
  - path: fork.json
    files: ["fork.sh"]

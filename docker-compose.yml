# The same server as omilink's private one. To use it:
#   export NEO4J_PASSWORD=...   (8 characters or more, and no "/": the image refuses that, and prints the password)
#   docker compose up -d --wait
#   export NEO4J_URI=bolt://localhost:7687
services:
  neo4j:
    image: neo4j:5.26.30-community
    restart: unless-stopped
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to a password of your own}"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_server_memory_heap_max__size: 4G
      NEO4J_server_memory_pagecache_size: 1G
    healthcheck:
      # The image's own client, with the user and password from NEO4J_AUTH, so that neither is on a command line.
      test: ["CMD-SHELL", "NEO4J_USERNAME=neo4j NEO4J_PASSWORD=$${NEO4J_AUTH#*/} cypher-shell 'RETURN 1'"]
      interval: 10s
      timeout: 30s
      retries: 12
      start_period: 30s
    volumes:
      - neo4j-data:/data

volumes:
  neo4j-data:

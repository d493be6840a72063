# What an assistant is told about each tool, in the protocol's own form. A call is checked against `inputSchema`.

- name: search
  title: Search for works
  description: >-
    Find scholarly works by words of their title, abstract, keywords, authors, venue or year, the best match first.
    Gives each work's identifier to cite, and how many works have all the words. A pasted title finds its work.
  inputSchema:
    type: object
    additionalProperties: false
    required: [query]
    properties:
      query:
        type: string
        description: >-
          A few words, not a question. It also takes "phrases", AND, OR, NOT, prefix*, author:name, title:word,
          venue:word and year:2019-2021.
      parameters:
        type: object
        description: >-
          Narrows the search, as in {"from": 2020, "author": "0000-0002-1825-0097"}. The usual ones are from, to, kind,
          set, author, institution, funder and venue. The last four take an identifier, which look_up gives.
      format: &format
        type: string
        enum: [references, bibtex, ris, csl]
        description: Gives the works as formatted references, or for a reference manager, instead of as a table.
      limit: &limit
        type: integer
        minimum: 1
        maximum: 500
        description: How many rows to give; 20 by default.
      offset: &offset
        type: integer
        minimum: 0
        description: How many rows to skip.

- name: look_up
  title: Look up a name or an identifier
  description: >-
    Find people, venues, funders and institutions by name, with what tells namesakes apart; or check whether the
    collection holds a DOI, ORCID, ROR id, ISSN or other identifier. The other tools take the identifiers that it gives.
  inputSchema:
    type: object
    additionalProperties: false
    required: [query]
    properties:
      query:
        type: string
        description: A name, in any order of its words, or an identifier in any usual spelling.
      kind:
        type: string
        enum: [person, venue, funder, institution]
        description: Only names of this kind.
      limit: *limit
      offset: *offset

- name: describe
  title: Describe one thing
  description: >-
    All that the collection holds about one work, person, venue, organisation or other thing. For a work: a formatted
    reference, any retraction, its authors in order, abstract, funding, references and sources.
  inputSchema:
    type: object
    additionalProperties: false
    required: [id]
    properties:
      id:
        type: string
        description: An IRI from another tool, or a DOI, ORCID, ROR id, ISSN, dblp key or OpenAlex id.

- name: list_queries
  title: List the saved queries
  description: >-
    List the saved queries, which answer the usual questions: works per year, an author's works and h-index, top authors,
    venues and funders, partners, open access, citations, retractions, reviewers and their conflicts. With a name, gives
    that query's parameters, columns and caveats. Prefer a saved query to writing your own.
  inputSchema:
    type: object
    additionalProperties: false
    properties:
      name:
        type: string
        description: The saved query to explain.

- name: run_query
  title: Run a saved query
  description: Run one of the saved queries that list_queries names. Gives its rows, their total and its caveats.
  annotations: {openWorldHint: true}
  inputSchema:
    type: object
    additionalProperties: false
    required: [name]
    properties:
      name:
        type: string
        description: Such as per-year, works, top-authors or author-metrics.
      parameters:
        type: object
        description: >-
          Its parameters, as in {"author": "0000-0002-1825-0097", "from": 2020}. A list of values matches any of them.
          A person, venue or organisation is given by an identifier, which look_up finds for a name.
      format: *format
      limit: *limit
      offset: *offset

- name: graph_model
  title: The graph's model
  description: >-
    What this collection holds and lacks, how its RDF graph is built, and worked example queries. Read it before you write
    a query of your own. With words, gives the definitions of the classes and properties that have them.
  inputSchema:
    type: object
    additionalProperties: false
    properties:
      words:
        type: string
        description: A term such as op:fwci, or a subject such as licence.

- name: sparql
  title: Run a SPARQL query
  description: >-
    Run a read-only SPARQL query, for a question that no saved query answers. graph_model has the terms and examples. The
    prefixes dblp:, op:, rdfs:, schema:, cito:, text: and the other usual ones are declared already.
  annotations: {openWorldHint: true}
  inputSchema:
    type: object
    additionalProperties: false
    required: [query]
    properties:
      query:
        type: string
        description: A SELECT, ASK, CONSTRUCT or DESCRIBE query.
      format: *format
      limit: *limit
      offset: *offset

name: Comments to a town council
instructions: Each text is a resident's comment. Judge only by what it says.
variables:
  - id: topic
    type: single
    question: What is the comment mainly about?
    categories:
      - value: transport
        label: Transport
        definition: Buses, trains, roads, cycling, traffic and parking.
      - value: housing
        label: Housing
        definition: Rents, landlords, repairs to homes and new flats.
      - value: parks
        label: Parks
        definition: Parks, playgrounds, trees, gardens and the riverside.
      - value: waste
        label: Waste
        definition: Bins, rubbish collection, recycling and litter.
  - id: tone
    type: ordinal
    question: How does the writer feel?
    categories:
      - value: negative
        label: Negative
        definition: Angry, worried or disappointed.
      - value: neutral
        label: Neutral
        definition: Asks or reports without feeling, or is pleased and displeased in equal parts.
      - value: positive
        label: Positive
        definition: Pleased, grateful or hopeful.
  - id: request
    type: boolean
    question: Does the writer ask the council to do something?

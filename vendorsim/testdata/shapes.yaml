openapi: 3.0.3
info: {title: Shapes that real specs have, version: "1"}
servers: [{url: "https://api.desk.invalid/v2"}]
paths:
  /tickets:
    get:
      parameters:
        - {name: page_token, in: query, schema: {type: string}}
        - {name: limit, in: query, schema: {type: integer, default: 20, maximum: 40}}
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [tickets, meta]
                properties:
                  tickets:
                    type: array
                    items:
                      $ref: "#/components/schemas/Ticket"
                  meta:
                    type: object
                    required: [next_page_token]
                    properties: {next_page_token: {type: string, nullable: true}, total: {type: integer}}
    post:
      responses: {"201": {$ref: "#/components/responses/Ticket"}}
  /tickets/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string, format: uuid}}]
    get:
      responses: {"200": {$ref: "#/components/responses/Ticket"}}
    patch:
      responses: {"200": {$ref: "#/components/responses/Ticket"}}
    delete:
      responses: {"204": {description: Gone}}
  /tickets/{id}/notes:
    parameters: [{name: id, in: path, required: true, schema: {type: string, format: uuid}}]
    get:
      responses: {"200": {$ref: "#/components/responses/Notes"}}
  /notes:
    get:
      parameters:
        - {name: page, in: query, schema: {type: integer, minimum: 0}}
        - {name: per_page, in: query, schema: {type: integer}}
      responses: {"200": {$ref: "#/components/responses/Notes"}}
  /devices:
    get:
      parameters:
        - {name: $skip, in: query, schema: {type: integer}}
        - {name: $top, in: query, schema: {type: integer}}
      responses:
        "200":
          description: A page with the next one's URL
          content:
            application/json:
              schema:
                type: object
                properties:
                  "@odata.nextLink": {type: string}
                  value:
                    type: array
                    items:
                      $ref: "#/components/schemas/Device"
  /searches:
    post:
      requestBody:
        content:
          application/json:
            schema: {type: object, properties: {after: {type: integer}, limit: {type: integer}}}
      responses: {"200": {$ref: "#/components/responses/Notes"}}
  /settings:
    get:
      responses:
        "200":
          description: No list
          headers: {X-Revision: {required: true, schema: {type: integer}}}
          content:
            application/json:
              schema: {type: object, minProperties: 2, additionalProperties: {type: boolean}}
  /export:
    get:
      responses:
        "200":
          description: No JSON
          content: {text/csv: {schema: {type: string}}}
components:
  responses:
    Ticket:
      description: One, in an envelope
      content:
        application/json:
          schema:
            type: object
            required: [ticket]
            properties:
              ticket:
                $ref: "#/components/schemas/Ticket"
    Notes:
      description: A bare list
      headers: {Link: {schema: {type: string}}}
      content:
        application/json:
          schema: {type: array, items: {type: object, properties: {id: {type: integer}, text: {type: string}}}}
  schemas:
    Ticket:
      type: object
      required: [id, subject]
      properties:
        id: {type: string}
        subject: {type: string}
        state: {type: string, enum: [failed, done], example: 7}
        key: {type: string, pattern: '^[A-Z]{2,4}-\d+$'}
        score: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 0.5}
        opened: {type: string, format: date-time}
        secret: {type: string, writeOnly: true}
        parent:
          $ref: "#/components/schemas/Ticket"
    Device:
      allOf:
        - {type: object, required: [id], properties: {id: {type: integer, format: int32}}}
        - oneOf:
            - {type: object, required: [serial], properties: {serial: {type: string, minLength: 40}}}
            - {type: object, required: [mac], properties: {mac: {type: string}}}
        - {type: object, properties: {tags: {type: array, minItems: 2, items: {type: string, maxLength: 3}}}}

catches: A server that contacts hosts other than its vendor, such as a telemetry service.
claim: The connector asks for no host but its vendor and those that its profile names.

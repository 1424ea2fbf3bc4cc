// Asks before any command that runs under sudo. It uses the standard Go compiler and no generated bindings.
package main

//go:wasmexport describe
func describe() uint32 {
	schema := `{"type":"object","additionalProperties":false}`
	return addressOf(&description{name: lower("no-sudo"), version: lower("0.1.0"), settingsSchema: lower(schema)})
}

//go:wasmexport configure
func configure(start, length uint32) uint32 {
	if lift(text{start, length}) != "{}" {
		return addressOf(&refusal{failed: true, reason: lower("this policy has no settings")})
	}
	sudo := rule{id: lower("sudo"), meaning: lower("A command that runs as root."), hasLevel: true, level: ask}
	return addressOf(&configuration{rules: listOf([]rule{sudo}), triggers: listOf([]text{lower("kind:shell")})})
}

// So many arguments come as the address of a record, which starts with the call.
//
//go:wasmexport evaluate
func evaluate(arguments uint32) uint32 {
	var findings []finding
	for _, command := range at[call](arguments).commands.items() {
		for _, attribute := range command.attributes.items() {
			if lift(attribute.name) == "wrapper" && lift(attribute.value) == "sudo" && command.argv.length > 0 {
				message := lower("This runs as root. Do without sudo if you can.")
				findings = append(findings, finding{lower("sudo"), ask, command.argv.items()[0], message})
			}
		}
	}
	return addressOf(&judgement{findings: listOf(findings)})
}

func main() {}

package schema

// SearchConfiguration is a user's text search configuration. Its name is not among those of relations and types.
type SearchConfiguration struct {
	Header
	Description
	// Access has only an owner.
	Access
	// Mapping has, by the number of a kind of token, the OIDs of the dictionaries that are asked in turn.
	Mapping [TokenKinds + 1][]ID `json:"mapping"`
	// Extension is the one whose dictionary it has, if any.
	Extension ID `json:"extension,omitempty"`
}

// TokenKinds counts those that the parser of documents knows. Their numbers start at 1.
const TokenKinds = 23

// Storage implements Object.
func (*SearchConfiguration) Storage() []ID { return nil }

// DependsOn implements Dependent.
func (c *SearchConfiguration) DependsOn() []ID { return []ID{c.Extension} }

// SearchConfigurations returns those of a database, in order of ID.
func (c *Catalog) SearchConfigurations(database ID) []*SearchConfiguration {
	return listOf[*SearchConfiguration](c.group(idKey(searchConfigurationsInDatabase, database)))
}

// SearchConfiguration returns the one that a name means under a search path, or nil.
func (c *Catalog) SearchConfiguration(name Name, path []string) *SearchConfiguration {
	for _, namespace := range OverloadSchemas(name, path) {
		for _, configuration := range c.SearchConfigurations(name.Database) {
			if configuration.Schema == namespace && configuration.Name.Name == name.Name {
				return configuration
			}
		}
	}
	return nil
}

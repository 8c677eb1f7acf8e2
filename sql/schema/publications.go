package schema

// Publication is an empty publication that waits to be told which task, sink, subscription or
// capture it stands for, as it is for a moment during a restore. Its Header has no name.
type Publication struct {
	Header
	Label string `json:"label"`
	Owner ID     `json:"owner"`
}

// Storage implements Object.
func (*Publication) Storage() []ID { return nil }

// Publications returns a database's empty publications.
func (c *Catalog) Publications(database ID) []*Publication {
	return listOf[*Publication](c.group(idKey(publicationsInDatabase, database)))
}

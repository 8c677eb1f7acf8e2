package plan

import "github.com/eddydb/eddy/sql/schema"

// CreatePublication makes a publication of nothing.
type CreatePublication struct{ Name string }

// SetPublicationOwner is ALTER PUBLICATION ... OWNER TO.
type SetPublicationOwner struct {
	Name  string
	Owner schema.ID
}

// DefinePublication is a COMMENT or a SECURITY LABEL on a publication.
type DefinePublication struct{ Name, Definition string }

// DropPublications is DROP PUBLICATION.
type DropPublications struct {
	Names    []string
	IfExists bool
}

func (*CreatePublication) statement()   {}
func (*SetPublicationOwner) statement() {}
func (*DefinePublication) statement()   {}
func (*DropPublications) statement()    {}

package schema

// Description is part of everything that takes a COMMENT.
type Description struct {
	Comment string `json:"comment,omitempty"`
}

// Described implements Commentable.
func (r *Description) Described() *Description { return r }

// Commentable is anything with a Description.
type Commentable interface{ Described() *Description }

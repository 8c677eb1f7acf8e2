package schema

// Remark is part of everything that takes a COMMENT.
type Remark struct {
	Comment string `json:"comment,omitempty"`
}

// Remarks implements Commentable.
func (r *Remark) Remarks() *Remark { return r }

// Commentable is anything with a Remark.
type Commentable interface{ Remarks() *Remark }

package types

// ACLItem is one grant, as its text: grantee=privileges/grantor.
var ACLItem = defineString(Type{OID: 1033, Name: "aclitem", SQLName: "aclitem", Size: 12, Category: CategoryUser, Ordered: true})

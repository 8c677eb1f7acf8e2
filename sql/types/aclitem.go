package types

// ACLItem is one grant, as its text: grantee=privileges/grantor.
var ACLItem = defineString(Type{
	OID: 1033, ArrayOID: 1034, Name: "aclitem", Size: 12, Ordered: true, OperatorClass: "text_ops",
	Layout: Layout{Length: 12, Align: 'i', Storage: 'p'}, RoutinePrefix: "aclitem",
})

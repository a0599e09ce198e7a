! What the forms of pc_free have in common.
integer(c_int), intent(out), optional :: stat
character(len=*, kind=c_char), intent(inout), optional :: errmsg

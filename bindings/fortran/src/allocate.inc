! What the forms of pc_allocate have in common. `extents` and `lbounds` are 32- or 64-bit integers.
type(*), intent(in) :: extents(:)
type(*), intent(in), optional :: lbounds(:)
integer(c_int), intent(in), optional :: memory, device
integer(c_int), intent(out), optional :: stat
character(len=*, kind=c_char), intent(inout), optional :: errmsg

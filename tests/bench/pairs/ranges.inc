interface
  subroutine push_range(name) bind(c, name="push_range")
    use iso_c_binding
    character(kind=c_char) :: name(*)
  end subroutine
  subroutine pop_range() bind(c, name="pop_range")
  end subroutine
end interface

; Metal cannot initialise threadgroup memory, so a value there is refused and not dropped.
; RUN: translate
; REFUSED: a threadgroup variable with an initial value: `shared`

define void @k(ptr addrspace(1) %out) {
  %value = load i32, ptr addrspace(3) @shared
  store i32 %value, ptr addrspace(1) %out
  ret void
}

@shared = internal addrspace(3) global i32 7

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}

; A threadgroup variable of class type has `zeroinitializer`, and still starts undefined.
; RUN: census --check execute --json -
; CHECK: "status":"inconclusive","reason":"the output is undefined, or too loose to compare"

define void @k(ptr addrspace(1) %out) {
  %value = load i32, ptr addrspace(3) @shared
  store i32 %value, ptr addrspace(1) %out
  ret void
}

@shared = internal addrspace(3) global { i32, i32 } zeroinitializer

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"out"}

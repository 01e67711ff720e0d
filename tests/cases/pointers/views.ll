; One buffer as a struct of four widths. Every view sees what the others wrote.
; EACH: pointers portable
; RUN: run --grid 1 --threadgroup 1 --buffer data=hex:ffffffffffffffff0000000000000000 --print data:x64
; CHECK: 0x3f8000000302ff01 0x3f8000000302ff01

%Mixed = type { i8, i16, float, i64 }

define void @k(ptr addrspace(1) %data) {
  store i8 1, ptr addrspace(1) %data
  %short = getelementptr %Mixed, ptr addrspace(1) %data, i64 0, i32 1
  store i16 770, ptr addrspace(1) %short
  %float = getelementptr %Mixed, ptr addrspace(1) %data, i64 0, i32 2
  store float 1.0, ptr addrspace(1) %float
  %all = load i64, ptr addrspace(1) %data
  %long = getelementptr %Mixed, ptr addrspace(1) %data, i64 0, i32 3
  store i64 %all, ptr addrspace(1) %long
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; Copies one byte, from the index that `at` holds to the same index.
; The last byte of a buffer counts, though its word is only partly inside.
; RUN: run --grid 1 --threadgroup 1 --buffer at=u32:4 --buffer in=u8:1..6 --buffer out=zeros:5 --print out
; EACH: pointers portable
; CHECK: 0 0 0 0 5
; A wild access harms nothing on Vulkan, and the reference engine reports it.
; RUN: run --engine vulkan --grid 1 --threadgroup 1 --buffer at=u32:2000000000 --buffer in=u8:1 --buffer out=u8:7 --print out
; CHECK: 7
; RUN: run --engine reference --grid 1 --threadgroup 1 --buffer at=u32:2000000000 --buffer in=u8:1 --buffer out=u8:7
; REFUSED: out of bounds

define void @k(ptr addrspace(2) %at, ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %index = load i32, ptr addrspace(2) %at, align 4
  %from = getelementptr i8, ptr addrspace(1) %in, i32 %index
  %to = getelementptr i8, ptr addrspace(1) %out, i32 %index
  %byte = load i8, ptr addrspace(1) %from, align 1
  store i8 %byte, ptr addrspace(1) %to, align 1
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2, !3}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"at"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read", !"air.arg_name", !"in"}
!3 = !{i32 2, !"air.buffer", !"air.location_index", i32 2, i32 1, !"air.read_write", !"air.arg_name", !"out"}

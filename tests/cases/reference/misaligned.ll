; A word at an odd address is undefined in Metal, unless the load says that it may be there.
; RUN: run --engine reference --grid 1 --threadgroup 1 --buffer in=u8:2,1,0,0,0,0,0,0 --buffer out=zeros:8 --print out:u32
; CHECK: 1 0
; STDERR: misaligned access: thread (0, 0, 0) reaches for 4 bytes at offset 2 of buffer 0 (`in`), at `%claimed = load`

define void @k(ptr addrspace(1) %in, ptr addrspace(1) %out) {
  %one = getelementptr i8, ptr addrspace(1) %in, i32 1
  %honest = load i32, ptr addrspace(1) %one, align 1
  store i32 %honest, ptr addrspace(1) %out
  %two = getelementptr i8, ptr addrspace(1) %in, i32 2
  %claimed = load i32, ptr addrspace(1) %two, align 4
  %second = getelementptr i32, ptr addrspace(1) %out, i32 1
  store i32 %claimed, ptr addrspace(1) %second
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read", !"air.arg_name", !"in"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}

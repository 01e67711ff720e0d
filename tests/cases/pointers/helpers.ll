; Helpers take a pointer to a struct that holds pointers, and one gets its own copy of it.
; EACH: pointers portable
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:1,2,3 --buffer out=zeros:12 --print out:u32
; CHECK: 1 2 2

%Cursor = type { ptr addrspace(1), [2 x i32] }

define internal i32 @take(ptr %cursor) {
  %p = load ptr addrspace(1), ptr %cursor
  %v = load i32, ptr addrspace(1) %p
  %next = getelementptr i32, ptr addrspace(1) %p, i64 1
  store ptr addrspace(1) %next, ptr %cursor
  ret i32 %v
}

define internal i32 @peek(ptr byval(%Cursor) %cursor) {
  %v = call i32 @take(ptr %cursor)
  ret i32 %v
}

define void @k(ptr addrspace(1) %data, ptr addrspace(1) %out) {
  %cursor = alloca %Cursor
  store ptr addrspace(1) %data, ptr %cursor
  %a = call i32 @take(ptr %cursor)
  %b = call i32 @peek(ptr byval(%Cursor) %cursor)
  %c = call i32 @take(ptr %cursor)
  %v0 = insertvalue [3 x i32] undef, i32 %a, 0
  %v1 = insertvalue [3 x i32] %v0, i32 %b, 1
  %v2 = insertvalue [3 x i32] %v1, i32 %c, 2
  store [3 x i32] %v2, ptr addrspace(1) %out
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1, !2}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}
!2 = !{i32 1, !"air.buffer", !"air.location_index", i32 1, i32 1, !"air.read_write", !"air.arg_name", !"out"}

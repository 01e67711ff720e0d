; WGSL has no 64-bit integers, so a sum is made of two halves and a carry.
; RUN: run --grid 1 --threadgroup 1 --buffer data=u32:0xffffffff,2 --print data:u32
; CHECK: 0 3

define void @k(ptr addrspace(1) %data) {
  %x = load i64, ptr addrspace(1) %data
  %y = add i64 %x, 1
  store i64 %y, ptr addrspace(1) %data
  ret void
}

!air.kernel = !{!0}
!0 = !{ptr @k, !{}, !{!1}}
!1 = !{i32 0, !"air.buffer", !"air.location_index", i32 0, i32 1, !"air.read_write", !"air.arg_name", !"data"}

; PASS: split i64 --format wgsl
; Input:
;   b0:
;     %v29: i32 = spec { id: 5, default: 0 }
;     %v30: i1 = icmp ne %v29, 0
;     %v31: i32 = spec { id: 0, default: 64 }
;     %v32: i32 = spec { id: 1, default: 1 }
;     %v33: i32 = spec { id: 2, default: 1 }
;     %v34: <3 x i32> = read variable1(LocalInvocationId)
;     %v35: i32 = extractelement %v34, 0
;     %v36: i32 = extractelement %v34, 1
;     %v37: i32 = extractelement %v34, 2
;     %v38: i1 = icmp eq %v33, 1
;     %v94: i32 = GLSL.UMax %v32, 1
;     %v95: i32 = urem %v36, %v94
;     %v96: i32 = GLSL.UMax %v32, 1
;     %v97: i32 = udiv %v36, %v96
;     %v41: i32 = select %v38, %v36, %v95
;     %v42: i32 = select %v38, 0, %v97
;     %v43: i32 = read variable2(dispatch) 6
;     %v44: i32 = read variable2(dispatch) 7
;     %v45: i32 = read variable2(dispatch) 8
;     %v46: <3 x i32> = read variable3(WorkgroupId)
;     %v47: i32 = extractelement %v46, 0
;     %v48: i32 = extractelement %v46, 1
;     %v49: i32 = extractelement %v46, 2
;     %v50: i32 = spec { id: 0, default: 64 }
;     %v51: i32 = spec { id: 1, default: 1 }
;     %v52: i32 = spec { id: 2, default: 1 }
;     %v53: i32 = read variable2(dispatch) 0
;     %v54: i32 = read variable2(dispatch) 1
;     %v55: i32 = read variable2(dispatch) 2
;     %v56: i32 = mul %v47, %v50
;     %v57: i32 = add %v53, %v56
;     %v58: i32 = mul %v48, %v51
;     %v59: i32 = add %v54, %v58
;     %v60: i32 = mul %v49, %v52
;     %v61: i32 = add %v55, %v60
;     %v62: i32 = spec { id: 0, default: 64 }
;     %v63: i32 = spec { id: 1, default: 1 }
;     %v64: i32 = spec { id: 2, default: 1 }
;     %v65: i32 = spec { id: 5, default: 0 }
;     %v66: i1 = icmp ne %v65, 0
;     %v67: i32 = sub %v43, %v57
;     %v68: i32 = GLSL.UMax %v67, 1
;     %v69: i32 = GLSL.UMin %v68, %v62
;     %v70: i32 = select %v66, %v69, %v62
;     %v71: i32 = sub %v44, %v59
;     %v72: i32 = GLSL.UMax %v71, 1
;     %v73: i32 = GLSL.UMin %v72, %v63
;     %v74: i32 = select %v66, %v73, %v63
;     %v75: i32 = sub %v45, %v61
;     %v76: i32 = GLSL.UMax %v75, 1
;     %v77: i32 = GLSL.UMin %v76, %v64
;     %v78: i32 = select %v66, %v77, %v64
;     %v79: i1 = icmp ult %v35, %v70
;     %v80: i1 = icmp ult %v41, %v74
;     %v81: i1 = and %v79, %v80
;     %v82: i1 = icmp ult %v42, %v78
;     %v83: i1 = and %v81, %v82
;     %v84: i1 = xor %v30, true
;     %v85: i1 = or %v84, %v83
;     jump b2
;   b2:
;     branch %v85, b9, b6(undef, undef)
;   b9:
;     %v5: i32 = spec { id: 128, default: 0 }
;     %v6: i32 = and %v5, 255
;     %v7: i32 = lshr %v6, 3
;     %v8: i32 = mul %v7, 2
;     %v9: i32 = add %v8, 1
;     %v10: i32 = sub %v9, 1
;     %v11: i32 = add %v10, 1
;     %v12: i32 = read variable0(data) %v10
;     %v13: i32 = read variable0(data) %v11
;     %v14: i64 = zext %v12
;     %v15: i64 = zext %v13
;     %v16: i64 = shl %v15, 32
;     %v17: i64 = or %v16, %v14
;     %v2: i64 = add %v17, 1
;     jump b3
;   b3:
;     jump b6(%v6, %v2)
;   b6(%v92: i32, %v93: i64):
;     OpControlBarrier 2, 2, 328
;     jump b7
;   b7:
;     branch %v85, b10, b8
;   b10:
;     jump b4
;   b4:
;     %v18: i32 = lshr %v92, 3
;     %v19: i32 = trunc %v93
;     %v20: i32 = mul %v18, 2
;     write variable0(data) %v20, %v19
;     %v22: i64 = lshr %v93, 32
;     %v23: i32 = trunc %v22
;     %v24: i32 = mul %v18, 2
;     %v25: i32 = add %v24, 1
;     write variable0(data) %v25, %v23
;     jump b8
;   b8:
;     return
; Output:
;   b0:
;     %v29: i32 = spec { id: 5, default: 0 }
;     %v30: i1 = icmp ne %v29, 0
;     %v31: i32 = spec { id: 0, default: 64 }
;     %v32: i32 = spec { id: 1, default: 1 }
;     %v33: i32 = spec { id: 2, default: 1 }
;     %v34: <3 x i32> = read variable1(LocalInvocationId)
;     %v35: i32 = extractelement %v34, 0
;     %v36: i32 = extractelement %v34, 1
;     %v37: i32 = extractelement %v34, 2
;     %v38: i1 = icmp eq %v33, 1
;     %v94: i32 = GLSL.UMax %v32, 1
;     %v95: i32 = urem %v36, %v94
;     %v96: i32 = GLSL.UMax %v32, 1
;     %v97: i32 = udiv %v36, %v96
;     %v41: i32 = select %v38, %v36, %v95
;     %v42: i32 = select %v38, 0, %v97
;     %v43: i32 = read variable2(dispatch) 6
;     %v44: i32 = read variable2(dispatch) 7
;     %v45: i32 = read variable2(dispatch) 8
;     %v46: <3 x i32> = read variable3(WorkgroupId)
;     %v47: i32 = extractelement %v46, 0
;     %v48: i32 = extractelement %v46, 1
;     %v49: i32 = extractelement %v46, 2
;     %v50: i32 = spec { id: 0, default: 64 }
;     %v51: i32 = spec { id: 1, default: 1 }
;     %v52: i32 = spec { id: 2, default: 1 }
;     %v53: i32 = read variable2(dispatch) 0
;     %v54: i32 = read variable2(dispatch) 1
;     %v55: i32 = read variable2(dispatch) 2
;     %v56: i32 = mul %v47, %v50
;     %v57: i32 = add %v53, %v56
;     %v58: i32 = mul %v48, %v51
;     %v59: i32 = add %v54, %v58
;     %v60: i32 = mul %v49, %v52
;     %v61: i32 = add %v55, %v60
;     %v62: i32 = spec { id: 0, default: 64 }
;     %v63: i32 = spec { id: 1, default: 1 }
;     %v64: i32 = spec { id: 2, default: 1 }
;     %v65: i32 = spec { id: 5, default: 0 }
;     %v66: i1 = icmp ne %v65, 0
;     %v67: i32 = sub %v43, %v57
;     %v68: i32 = GLSL.UMax %v67, 1
;     %v69: i32 = GLSL.UMin %v68, %v62
;     %v70: i32 = select %v66, %v69, %v62
;     %v71: i32 = sub %v44, %v59
;     %v72: i32 = GLSL.UMax %v71, 1
;     %v73: i32 = GLSL.UMin %v72, %v63
;     %v74: i32 = select %v66, %v73, %v63
;     %v75: i32 = sub %v45, %v61
;     %v76: i32 = GLSL.UMax %v75, 1
;     %v77: i32 = GLSL.UMin %v76, %v64
;     %v78: i32 = select %v66, %v77, %v64
;     %v79: i1 = icmp ult %v35, %v70
;     %v80: i1 = icmp ult %v41, %v74
;     %v81: i1 = and %v79, %v80
;     %v82: i1 = icmp ult %v42, %v78
;     %v83: i1 = and %v81, %v82
;     %v84: i1 = xor %v30, true
;     %v85: i1 = or %v84, %v83
;     jump b2
;   b2:
;     branch %v85, b9, b6(undef, 0, 0)
;   b9:
;     %v5: i32 = spec { id: 128, default: 0 }
;     %v6: i32 = and %v5, 255
;     %v7: i32 = lshr %v6, 3
;     %v8: i32 = mul %v7, 2
;     %v9: i32 = add %v8, 1
;     %v10: i32 = sub %v9, 1
;     %v11: i32 = add %v10, 1
;     %v12: i32 = read variable0(data) %v10
;     %v13: i32 = read variable0(data) %v11
;     %v100: i32 = lshr %v13, 1
;     %v101: i32 = lshr %v100, 31
;     %v102: i32 = add %v12, 1
;     %v103: i1 = icmp ult %v102, %v12
;     %v104: i32 = select %v103, 1, 0
;     %v105: i32 = add %v13, %v104
;     jump b3
;   b3:
;     jump b6(%v6, %v102, %v105)
;   b6(%v92: i32, %v98: i32, %v99: i32):
;     OpControlBarrier 2, 2, 328
;     jump b7
;   b7:
;     branch %v85, b10, b8
;   b10:
;     jump b4
;   b4:
;     %v18: i32 = lshr %v92, 3
;     %v20: i32 = mul %v18, 2
;     write variable0(data) %v20, %v98
;     %v106: i32 = shl %v99, 1
;     %v107: i32 = shl %v106, 31
;     %v108: i32 = or %v98, %v107
;     %v24: i32 = mul %v18, 2
;     %v25: i32 = add %v24, 1
;     write variable0(data) %v25, %v99
;     jump b8
;   b8:
;     return

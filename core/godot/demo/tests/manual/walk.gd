extends SceneTree
## Plays the manual's scene.


func _initialize() -> void:
	var level: Node = load("res://level.tscn").instantiate()
	root.add_child(level)
	Input.action_press("ui_up")
	await create_timer(1.0).timeout
	var feet: Vector3 = level.get_node("Player").global_position
	var eye: Vector3 = root.get_camera_3d().global_position
	var works := feet.z < -4 and absf(feet.y) < 0.01 and eye.z > feet.z + 3.5 and eye.y > 1
	print("ok" if works else "FAILED", " the manual's scene: ", feet, eye)
	quit(0 if works else 1)
